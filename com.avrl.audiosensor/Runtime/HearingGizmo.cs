using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Draws a sensor's ears, swollen by their levels, and a line to each Simulated sound.</summary>
    static class HearingGizmo
    {
        const float k_QuietestDecibels = -60;

        // Metres.
        const float k_EarOffset = 0.5f;
        const float k_EarRadius = 0.1f;
        const float k_Swell = 0.3f;

        /// <summary>From 0, at the edge of hearing, to 1 at full scale.</summary>
        public static float Loudness(float level) => Mathf.InverseLerp(k_QuietestDecibels, 0, 20 * Mathf.Log10(level));

        public static void Draw(AudioSensorComponent sensor)
        {
            var head = sensor.transform;
            DrawEar(head.position - k_EarOffset * head.right, sensor.LeftLevel, Color.cyan);
            DrawEar(head.position + k_EarOffset * head.right, sensor.RightLevel, Color.red);
            if (!(AudioSensorDriver.EarOf(sensor) is Ear ear))
                return;
            foreach (var (position, gain, walls) in ear.Arrivals ??= new())
            {
                var colour = walls > 0 ? Color.yellow : Color.green;
                colour.a = Loudness(gain);
                Gizmos.color = colour;
                Gizmos.DrawLine(head.position, position.ToUnity());
            }
        }

        static void DrawEar(Vector3 position, float level, Color colour)
        {
            Gizmos.color = colour;
            Gizmos.DrawWireSphere(position, k_EarRadius + k_Swell * Loudness(level));
        }
    }
}
