"""Character pairs (Marinov's CP, CPPP and SPOQ), and the search and repair built on them."""
