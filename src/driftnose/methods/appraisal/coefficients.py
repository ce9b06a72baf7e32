"""The weight of each term of the evidence. benchmarks/fit_accuracy.py writes this file."""

ODDS = {
    "constant": -0.103,
    "margin": 0.497,
    "separation": 0.766,
    "variance": -0.686,
    "surprise": -0.906,
    "named": 1.158,
    "reference": -0.127,
    "tested": -0.959,
    "tested reference": 0.304,
    "scarce": -1.927,
    "scarce confidence": 1.617,
    "scarce reference": 0.323,
    "scarce labels": 0.201,
}
REACH = {
    "constant": -0.240,
    "scarce": 0.136,
    "labels": -0.272,
    "tested": 0.187,
    "error": 0.365,
}
