/* Features from response curves, a reading at a time:
 *
 *     {{ p }}_curve curve;
 *     {{ p }}_curve_start(&curve);
 *     {{ p }}_curve_add(&curve, sensors);        for each moment, from the baseline on
 *     {{ p }}_curve_finish(&curve, readings);    and then {{ p }}_predict(readings)
 */
#define {{ P }}_SENSORS {{ curves.sensors | length }}

typedef struct {
    float recent[5]; /* the newest first */
    float baseline, change, least_step;
    float average[3], rise[3], fall[3];
} {{ p }}_channel;

typedef struct {
    {{ p }}_channel channels[{{ P }}_SENSORS];
    int count; /* of readings, up to five */
    int spoilt; /* 1 after a reading that is not finite */
} {{ p }}_curve;

/* Where each sensor's eight features go in the readings; -1 for one that the model does not use. */
{{ network.array("short", "curve_places", curves.places) }}

static inline float {{ p }}_median(const float *values, int n)
{
    for (int i = 0; i < n; i++) {
        int below = 0, above = 0;
        for (int j = 0; j < n; j++) {
            below += values[j] < values[i];
            above += values[j] > values[i];
        }
        if (below <= n / 2 && above <= n / 2)
            return values[i];
    }
    return NAN;
}

static inline void {{ p }}_curve_start({{ p }}_curve *curve)
{
    for (int s = 0; s < {{ P }}_SENSORS; s++) {
        {{ p }}_channel *c = &curve->channels[s];
        c->baseline = c->change = 0.0f;
        c->least_step = INFINITY;
        for (int i = 0; i < 5; i++)
            c->recent[i] = 0.0f;
        for (int i = 0; i < 3; i++)
            c->average[i] = c->rise[i] = c->fall[i] = 0.0f;
    }
    curve->count = curve->spoilt = 0;
}

/* Takes one reading of each sensor, in the order of {{ p }}_sensors[]. */
static inline void {{ p }}_curve_add({{ p }}_curve *curve, const float sensors[{{ P }}_SENSORS])
{
    static const float alphas[3] = { {{- curves.alphas | numbers -}} };
    curve->count += curve->count < 5;
    for (int s = 0; s < {{ P }}_SENSORS; s++) {
        {{ p }}_channel *c = &curve->channels[s];
        const float step = curve->count > 1 ? sensors[s] - c->recent[0] : 0.0f;
        curve->spoilt |= !(fabsf(sensors[s]) < INFINITY);
        for (int i = 4; i > 0; i--)
            c->recent[i] = c->recent[i - 1];
        c->recent[0] = sensors[s];

        if (fabsf(step) > 0.0f && fabsf(step) < c->least_step)
            c->least_step = fabsf(step);
        for (int i = 0; i < 3; i++) {
            c->average[i] += alphas[i] * (step - c->average[i]);
            c->rise[i] = c->average[i] > c->rise[i] ? c->average[i] : c->rise[i];
            c->fall[i] = c->average[i] < c->fall[i] ? c->average[i] : c->fall[i];
        }
        if (curve->count == 3) {
{% if curves.version == 1 %}
            c->baseline = {{ p }}_median(c->recent, 3);
{% else %}
            /* Where the response has begun by the second reading, the first alone is the baseline. */
            const float before = c->recent[1] - c->recent[2];
            c->baseline = before * step > {{ curves.under_way | number }} * before * before ? c->recent[2] : {{ p }}_median(c->recent, 3);
{% endif %}
        }
        if (curve->count == 5) {
            const float change = {{ p }}_median(c->recent, 5) - c->baseline;
            c->change = fabsf(change) > fabsf(c->change) ? change : c->change;
        }
    }
}

/* Writes the curves' features to their places in readings, and leaves any others, such as humidity, to you.
 * After fewer than five readings, or one that is not finite, they are NaN, and the row will be unfamiliar. */
static inline void {{ p }}_curve_finish(const {{ p }}_curve *curve, float readings[{{ P }}_FEATURES])
{
    for (int s = 0; s < {{ P }}_SENSORS; s++) {
        const {{ p }}_channel *c = &curve->channels[s];
{% if curves.version == 1 %}
        const float relative = c->change / (fabsf(c->baseline) > 0.0f ? fabsf(c->baseline) : c->least_step);
{% else %}
        const float relative = 1.0f + c->change / (fabsf(c->baseline) > 0.0f ? c->baseline : c->least_step);
{% endif %}
        const float features[8] = {
            c->change, relative, c->rise[0], c->rise[1], c->rise[2], c->fall[0], c->fall[1], c->fall[2]
        };
        for (int i = 0; i < 8; i++)
            if ({{ p }}_curve_places[s][i] >= 0)
                readings[{{ p }}_curve_places[s][i]] = curve->count < 5 || curve->spoilt ? NAN : features[i];
    }
}
