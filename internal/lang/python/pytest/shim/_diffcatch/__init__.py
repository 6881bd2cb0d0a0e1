"""The part of diffcatch that must run inside the tested process. It needs only Python and pytest."""
