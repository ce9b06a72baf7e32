/* A reading less its origin, times its scale, is usually near 1. */
{% if scaling.origin.any() %}
{{ network.array("float", "origin", scaling.origin) }}
{% endif %}
{{ network.array("float", "scale", scaling.scale) }}
{% if in_ohms.any() %}
{{ network.array("signed char", "in_ohms", in_ohms) }}
{% endif %}
{% if ambient %}

/* Which features are ambient conditions, and how a change in each of those moves the sensors. */
{{ network.array("signed char", "ambient", scaling.ambient) }}
{% for name, effect in [("gains", scaling.gains), ("offsets", scaling.offsets)] if effect.any() %}
{{ network.array("float", name, effect) }}
{% endfor %}
{% endif %}

/* Fills columns with the scaled readings, and then the row's strength. Returns 1 if a reading is absurd. */
static inline int {{ p }}_rescale(const float *readings, float *columns)
{
    float sum = 0.0f;
    int absurd = 0;
    for (int i = 0; i < {{ P }}_FEATURES; i++) {
        float x = readings[i];
{% if in_ohms.any() %}
        if ({{ p }}_in_ohms[i])
            x = x >= 1.0f && x < 1e12f ? logf(x) : NAN;
{% endif %}
{% if scaling.gains.any() %}
        float exponent = 0.0f;
{% for column in ambient %}
        exponent -= (readings[{{ column }}] - {{ scaling.origin[column] | number }}) * {{ p }}_gains[{{ loop.index0 }}][i];
{% endfor %}
        x *= expf({{ p }}_clamp(exponent, -{{ LARGEST_EFFECT | number }}, {{ LARGEST_EFFECT | number }}));
{% endif %}
{% for column in ambient if scaling.offsets.any() %}
        x -= (readings[{{ column }}] - {{ scaling.origin[column] | number }}) * {{ p }}_offsets[{{ loop.index0 }}][i];
{% endfor %}
        x = {{ "(x - %s_origin[i])" % p if scaling.origin.any() else "x" }} * {{ p }}_scale[i];
        if (!(fabsf(x) < {{ scaling.limit | number }})) {
            x = 0.0f;
            absurd = 1;
        }
        columns[i] = x;
        sum += {{ "%s_ambient[i] ? 0.0f : " % p if ambient else "" }}fabsf(x);
    }
    columns[{{ P }}_FEATURES] = sum / {{ (features | length - ambient | length) | number }} + {{ FAINTEST | number }};
    return absurd;
}
