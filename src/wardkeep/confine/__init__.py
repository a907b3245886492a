"""Has the operating system hold a command to its verdict.

1. `needs` reads from a line's programs what they take to work, by `table.yaml`.
2. `compiler` joins that, the verdict, the policy and the grants into a `plan`: what is writable, read-only or hidden.
3. `tiers` finds what this kernel offers, and has `bubblewrap`, `landlock` or `seatbelt` spell the plan as a `launch`.
4. The door that stands in for the client's shell applies the launch, through `kernel`.
5. Afterwards `refusals` finds in the output what was refused, and `watch` looks at the files that no mount can protect.

That door loads this package for every command, so nothing is imported here.
"""
