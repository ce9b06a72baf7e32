"""The weight of each term of the evidence. benchmarks/fit_accuracy.py writes this file."""

ODDS = {
    "constant": 0.833,
    "margin": 0.450,
    "separation": 0.478,
    "variance": -2.292,
    "surprise": -1.031,
    "named": -0.090,
    "reference": 0.336,
    "tested": -0.441,
    "tested reference": 0.307,
    "answered": 0.063,
    "scarce": -3.068,
    "scarce confidence": 1.972,
    "scarce reference": 0.200,
    "scarce labels": -0.185,
}
REACH = {
    "constant": -0.246,
    "scarce": 0.266,
    "labels": -0.353,
    "tested": 0.203,
    "error": 0.351,
}
