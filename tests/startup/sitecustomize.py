"""Python runs this as it starts, in each process that the tests start and in their children.

Collecting the libraries' objects, during the imports and again at the exit, would take a third of
such a process's life. reseed's command avoids that itself; a server or a queue's job does not.
"""

import atexit
import gc

gc.set_threshold(200_000, 20, 20)
atexit.register(gc.freeze)
