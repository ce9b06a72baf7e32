#ifdef {{ P }}_SELF_TEST
/* Made-up rows, and what driftnose computed for them. */
{% for name, values in test.items() %}
{{ network.array("float", "test_" ~ name, values) }}
{% endfor %}

static inline int {{ p }}_differences(const float *found, const float *expected, int n)
{
    int differences = 0;
    for (int i = 0; i < n; i++)
        differences += !(fabsf(found[i] - expected[i]) <= 0.02f + 0.005f * fabsf(expected[i]));
    return differences;
}

/* Returns how many checks fail: 0 if this device computes what driftnose did. */
static inline int {{ p }}_self_test(void)
{
    float outputs[{{ n_outputs }}], broken[{{ P }}_FEATURES];
    int failures = 0;
    for (int row = 0; row < {{ test.readings | length }}; row++) {
{% for name, values in test.items() if name != "readings" %}
        {{ p }}_{{ name }}({{ p }}_test_readings[row], outputs);
        failures += {{ p }}_differences(outputs, {{ p }}_test_{{ name }}[row], {{ values.shape[1] }});
{% endfor %}
    }
    for (int i = 0; i < {{ P }}_FEATURES; i++)
        broken[i] = i ? {{ p }}_test_readings[0][i] : NAN;
    return failures + !{{ p }}_classifier(broken, outputs);
}
#endif /* {{ P }}_SELF_TEST */
