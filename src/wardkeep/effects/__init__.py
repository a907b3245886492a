"""Works out what a call would do. It runs nothing, and sees the machine only through `env.Machine`."""
