"""The recipe of Szoplák and Andrejková (2021), which `--model paper` runs."""
