"""Running trials on dask.distributed, with no shared disk.

The `client` sends each trial to a thread of a Dask `worker`, which hands it to a `process` of its own, where the user's
files lie in a `mirror`. A thread could not be stopped, would share its core, clock and working folder with the others,
and would keep one run's modules for the next.
"""
