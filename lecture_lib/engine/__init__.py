"""Playing games: by sampling, by enumeration, and with users' own classes.

It depends on ``protocol`` and ``results``, and on no particular learner or adversary.
"""
