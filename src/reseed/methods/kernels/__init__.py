"""The numerical cores of the methods: plain functions over arrays, which trust their input."""
