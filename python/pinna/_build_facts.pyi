TORCH: str
FFMPEG: str  # The files of PyAV that were linked, with semicolons between them.
