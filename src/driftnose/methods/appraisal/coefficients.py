"""The weight of each term of the evidence. benchmarks/fit_accuracy.py writes this file."""

ODDS = {
    "constant": 0.719,
    "margin": 0.474,
    "separation": 0.456,
    "variance": -2.080,
    "surprise": -1.030,
    "named": 0.138,
    "reference": 0.298,
    "tested": -0.750,
    "tested reference": 0.346,
    "scarce": -3.105,
    "scarce confidence": 1.776,
    "scarce reference": 0.298,
    "scarce labels": 0.219,
}
REACH = {
    "constant": -0.266,
    "scarce": 0.223,
    "labels": -0.343,
    "tested": 0.208,
    "error": 0.356,
}
