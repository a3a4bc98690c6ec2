TORCH: str
FFMPEG: str  # The file names of PyAV's libraries that were linked, separated by semicolons.
