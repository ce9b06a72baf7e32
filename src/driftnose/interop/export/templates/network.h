{% macro array(type, name, values) %}
static const {{ type }} {{ p }}_{{ name }}{% for size in values.shape %}[{{ size }}]{% endfor %} = {
    {{ values | numbers }}
};
{%- endmacro %}

{% macro matrix(name, weights) %}
{{ array("signed char", name, weights.integers) }}
{{ array("float", name ~ "_step", weights.step.ravel()) }}
{%- endmacro %}

{% macro define(name, network, outputs) %}
{% set encoder, q = network.encoder, p ~ "_" ~ name %}
{% set n_components, n_columns = network.projection.axes.integers.shape %}
/* The {{ name }}'s weights. A row of integers is multiplied by its step. */
{{ array("short", name ~ "_centre", encoder.centre.integers) }}
{{ array("short", name ~ "_gain", encoder.gain.integers) }}
{{ array("signed char", name ~ "_emphasis", network.projection.emphasis.integers) }}
{{ matrix(name ~ "_axes", network.projection.axes) }}
{{ array("float", name ~ "_axes_gain", network.projection.gain) }}
{{ array("float", name ~ "_tightness", network.projection.tightness) }}
{{ matrix(name ~ "_clusters", network.projection.centres) }}
{{ matrix(name ~ "_hidden", network.hidden.weights) }}
{{ array("float", name ~ "_hidden_bias", network.hidden.bias) }}
{{ matrix(name ~ "_output", network.output.weights) }}
{{ array("float", name ~ "_output_bias", network.output.bias) }}

/* Writes {{ outputs }}.
 * Returns 1 if a reading is absurd. */
static inline int {{ q }}(const float *readings, float *outputs)
{
    enum { n_columns = {{ n_columns }}, n_components = {{ n_components }}, n_inputs = n_components + 2, n_units = {{ network.hidden.bias | length }} };
    float columns[n_columns], seen[n_inputs + n_units];

    /* Standardised columns: each reading{{ " over the row's strength" if encoder.pattern else "" }}{{ ", compressed" if encoder.compressed else "" }}; then the strength's logarithm. */
    const int absurd = {{ p }}_rescale(readings, columns);
    const float strength = columns[n_columns - 1];
    for (int i = 0; i < n_columns; i++) {
        float x = columns[i];
        if (i == n_columns - 1) {
            x = logf(strength);
{% if encoder.compressed %}
        } else {{ "if (!%s_ambient[i]) " % p if ambient else "" }}{
            const float size = {{ KNEE | number }} * fabsf(x){{ " / strength" if encoder.pattern else "" }};
            x = copysignf(logf(size + sqrtf(size * size + 1.0f)), x);
{% endif %}
        }
        x -= (float){{ q }}_centre[i] * {{ encoder.centre.step[0] | number }};
        x *= (float){{ q }}_gain[i] * {{ encoder.gain.step[0] | number }};
        x = {{ p }}_clamp(x, -{{ CLIP | number }}, {{ CLIP | number }});
        columns[i] = x * (float){{ q }}_emphasis[i] * {{ network.projection.emphasis.step[0] | number }};
    }

    /* The components; then the squared distances to the nearest cluster along the axes, and across them. */
    float nearest = INFINITY, residual = {{ LEAST_RESIDUAL | number }};
    for (int j = 0; j < n_components; j++)
        seen[j] = {{ q }}_axes_step[j] * {{ p }}_dot({{ q }}_axes[j], columns, n_columns);
    for (int j = 0; j < n_components; j++) {
        const float along = seen[j] * {{ q }}_axes_step[j];
        for (int i = 0; i < n_columns; i++)
            columns[i] -= along * (float){{ q }}_axes[j][i];
        seen[j] *= {{ q }}_axes_gain[j];
    }
    for (int k = 0; k < {{ network.projection.centres.step | length }}; k++) {
        float distance = 1.0f;
        for (int j = 0; j < n_components; j++) {
            const float gap = seen[j] * {{ q }}_tightness[j] - (float){{ q }}_clusters[k][j] * {{ q }}_clusters_step[k];
            distance += gap * gap;
        }
        nearest = distance < nearest ? distance : nearest;
    }
    for (int i = 0; i < n_columns; i++)
        residual += columns[i] * columns[i];
    seen[n_components] = logf(nearest);
    seen[n_components + 1] = logf(residual);

    /* One hidden layer. The output layer sees it, and its inputs too. */
    for (int j = 0; j < n_units; j++) {
        const float sum = {{ p }}_dot({{ q }}_hidden[j], seen, n_inputs);
        const float unit = {{ q }}_hidden_step[j] * sum + {{ q }}_hidden_bias[j];
        seen[n_inputs + j] = unit > 0.0f ? unit : 0.0f;
    }
    for (int j = 0; j < {{ network.output.bias | length }}; j++) {
        const float sum = {{ p }}_dot({{ q }}_output[j], seen, n_inputs + n_units);
        outputs[j] = {{ q }}_output_step[j] * sum + {{ q }}_output_bias[j];
    }
    return absurd;
}
{%- endmacro %}
