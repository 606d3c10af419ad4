# Two short programs on casts and probes. Each is also a test.
