"""The weight of each term of the evidence. benchmarks/fit_accuracy.py writes this file."""

ODDS = {
    "constant": 0.733,
    "margin": 0.454,
    "separation": 0.434,
    "variance": -2.179,
    "surprise": -1.055,
    "named": 0.067,
    "reference": 0.361,
    "tested": -0.504,
    "tested reference": 0.326,
    "answered": -0.056,
    "scarce": -3.106,
    "scarce confidence": 2.009,
    "scarce reference": 0.227,
    "scarce labels": -0.107,
}
REACH = {
    "constant": -0.350,
    "scarce": 0.286,
    "labels": -0.369,
    "tested": 0.220,
    "error": 0.331,
}
