"""Follows what a shell would do with some text, running none of it. Start with `walk`.

`scanner`, `words` and `grammar` read the text into a `syntax` tree. `walk` steps through the tree with every `state`
that the shell might be in. It has `expand` turn words into arguments, and hands each simple `command` to `builtins`,
or else to the tables in `effects.programs`. What they find is gathered in one `analysis`, within a `budget`.
What cannot be known is carried along as marks in the text, which `values` explains.
"""
