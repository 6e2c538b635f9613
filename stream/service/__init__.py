"""The Kafka service.

A partition's documents are a function of its input log alone (`ledger`). Once a second they are
written to a compacted topic (`journal`) and the input offset is committed (`checkpoint`), so the
next owner starts from exactly that state and repeats exactly the same steps. Everything that the
model computes is a cache (`scoring`, `closing`). `app` joins these parts with Faust's agents.
"""
