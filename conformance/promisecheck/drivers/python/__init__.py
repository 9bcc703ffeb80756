"""The Python driver. It runs under any interpreter from 3.10 on, and needs no package."""
