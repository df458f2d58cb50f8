using System;

namespace Avrl.Audio.Core
{
    /// <summary>
    /// Marks an episode's first observation in the lowest bits of its last floats. ML-Agents carries a model's memory
    /// into the next episode, so the exported model clears it on this mark. It matches avrl.audio.marks.
    /// </summary>
    public static class EpisodeMark
    {
        const float k_Grid = 1 << 18;
        const int k_Longest = 8;

        /// <param name="observation">Values from 0 to 1, marked in place.</param>
        /// <param name="samples">Floats of one decision, both ears together.</param>
        public static void Put(Span<float> observation, int samples)
        {
            for (var back = 0; back < Math.Min(samples, k_Longest); back++)
            {
                ref var value = ref observation[observation.Length - 1 - back];
                var remainder = back % 2 == 0 ? 11f / 32 : 21f / 32;
                value = (Math.Min(MathF.Floor(value * k_Grid), k_Grid - 1) + remainder) / k_Grid;
            }
        }
    }
}
