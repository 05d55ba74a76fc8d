from reseed.cli import main

main()
