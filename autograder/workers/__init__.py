"""The boundary between the driver and the processes that grade."""
