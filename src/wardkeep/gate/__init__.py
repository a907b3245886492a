"""The one gate that every call goes through. Start with `gate`, which is the way of a call from top to bottom."""
