"""The weight of each term of the evidence. benchmarks/fit_accuracy.py writes this file."""

ODDS = {
    "constant": 0.843,
    "margin": 0.454,
    "separation": 0.474,
    "variance": -2.285,
    "surprise": -1.036,
    "named": -0.096,
    "reference": 0.334,
    "tested": -0.444,
    "tested reference": 0.305,
    "answered": 0.057,
    "scarce": -3.075,
    "scarce confidence": 1.974,
    "scarce reference": 0.199,
    "scarce labels": -0.184,
}
REACH = {
    "constant": -0.250,
    "scarce": 0.267,
    "labels": -0.353,
    "tested": 0.204,
    "error": 0.350,
}
