{% import "network.h" as network with context %}
/* Model {{ model.id }}, written by driftnose {{ version }}: from raw readings to an answer.
 *
 *     float readings[{{ P }}_FEATURES];        in the order of {{ p }}_features[]
 *     {{ p }}_result result = {{ p }}_predict(readings);
 *
{% for note in notes %}
 * {{ note | wordwrap(110, wrapstring="\n * ") }}
{% endfor %}
 *
 * C99 or C++. It uses no heap and keeps no state. Compile it without -ffast-math, which hides NaN.
 * Define {{ P }}_SELF_TEST before including it to get {{ p }}_self_test().
 */
#ifndef {{ guard }}
#define {{ guard }}

#include <math.h>

#define {{ P }}_MODEL_ID {{ model.id | string_literal }}
#define {{ P }}_FEATURES {{ features | length }}
#define {{ P }}_CLASSES {{ model.classes | length }}
#define {{ P }}_ANALYTES {{ model.analytes | length }}

typedef struct {
{% if model.classes %}
    int label; /* indexes {{ p }}_classes[] */
    float confidence; /* the label's probability; 0 after an absurd reading */
{% endif %}
    int unfamiliar; /* 1 if the row is like nothing seen, or a reading is NaN or absurd: do not act on it */
{% if model.analytes %}
    float amounts[{{ P }}_ANALYTES]; /* in the order of {{ p }}_analytes[]; NaN after an absurd reading */
    float low[{{ P }}_ANALYTES], high[{{ P }}_ANALYTES]; /* the ends of their 90% intervals */
    int outside[{{ P }}_ANALYTES]; /* 1 if the amount is outside what was calibrated */
{% endif %}
    const char *model; /* {{ P }}_MODEL_ID */
} {{ p }}_result;

/* Names, in UTF-8. Those that a program does not use take no flash. */
{% for kind, one, names in [("features", "feature", features), ("classes", "class", model.classes), ("analytes", "analyte", model.analytes), ("sensors", "sensor", curves.sensors if curves else ())] if names %}
static const char *const {{ p }}_{{ kind }}[{{ names | length }}] = {
    {{ names | strings }}
};
static inline const char *{{ p }}_{{ one }}_name(int index) { return {{ p }}_{{ kind }}[index]; }

{% endfor %}
static inline float {{ p }}_clamp(float x, float least, float most)
{
    return x < least ? least : x > most ? most : x;
}

{% include "scaling.h" %}

/* One row of weights, stored as bytes, times n inputs. */
static inline float {{ p }}_dot(const signed char *weights, const float *inputs, int n)
{
    const float *const end = inputs + n;
    float sum = 0.0f;
    do
        sum += (float)*weights++ * *inputs++;
    while (inputs != end);
    return sum;
}

{{ network.define("classifier", model.classifier, "a score for each class, the doubt's log-odds, and the score for unfamiliar") }}
{% if model.amounts %}

{{ network.define("regressor", model.amounts.network, "for each class: the analytes' levels, the ways down and up, and the scores for outside") }}

{{ network.array("float", "unit", model.amounts.unit) }}
{{ network.array("float", "least_level", least_levels) }}

static inline float {{ p }}_amount(int analyte, float level)
{
    return {{ p }}_unit[analyte] * sinhf({{ p }}_clamp(level, {{ p }}_least_level[analyte], {{ LARGEST_EXPONENT | number }}));
}
{% endif %}

/* The answer for one row of readings. */
static inline {{ p }}_result {{ p }}_predict(const float readings[{{ P }}_FEATURES])
{
    {{ p }}_result result;
    float outputs[{{ n_outputs }}];
    const int absurd = {{ p }}_classifier(readings, outputs);
    result.model = {{ P }}_MODEL_ID;
    result.unfamiliar = absurd || outputs[{{ (model.classes | length or 1) + 1 }}] > 0.0f;
{% if model.classes %}

    result.label = 0;
    for (int i = 1; i < {{ P }}_CLASSES; i++)
        if (outputs[i] > outputs[result.label])
            result.label = i;
    float odds = 0.0f;
    for (int i = 0; i < {{ P }}_CLASSES; i++)
        odds += expf({{ p }}_clamp(outputs[i] - outputs[result.label], -40.0f, 40.0f));
    /* The doubt is the share of the probability that is spread evenly over the classes. */
    const float doubt = 1.0f / (1.0f + expf({{ p }}_clamp(-outputs[{{ P }}_CLASSES], -40.0f, 40.0f)));
    result.confidence = absurd ? 0.0f : (1.0f - doubt) / odds + doubt / (float){{ P }}_CLASSES;
{% endif %}
{% if model.amounts %}

    {{ p }}_regressor(readings, outputs);
    for (int i = 0; i < {{ P }}_ANALYTES; i++) {
        const float *own = outputs + {{ "4 * %s_ANALYTES * result.label + " % P if model.classes else "" }}i;
        const float level = absurd ? NAN : {{ p }}_clamp(own[0], {{ p }}_least_level[i], INFINITY);
        result.amounts[i] = {{ p }}_amount(i, level);
        result.low[i] = {{ p }}_amount(i, level - {{ p }}_clamp(own[{{ P }}_ANALYTES], 0.0f, INFINITY));
        result.high[i] = {{ p }}_amount(i, level + {{ p }}_clamp(own[2 * {{ P }}_ANALYTES], 0.0f, INFINITY));
        result.outside[i] = absurd || own[3 * {{ P }}_ANALYTES] > 0.0f;
    }
{% endif %}
    return result;
}
{% if curves %}

{% include "curve.h" %}
{% endif %}

{% include "self_test.h" %}

#endif /* {{ guard }} */
