"""Where calls come in. A door only translates: its protocol to a call, and the verdict back. It holds no rules."""
