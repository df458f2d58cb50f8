using System;

namespace Avrl.Audio.Core
{
    /// <summary>A mono recording. Its samples are read only once somebody can hear them.</summary>
    public sealed class Clip
    {
        readonly Func<float[]> m_Read;
        float[] m_Samples;

        public int Length { get; }

        /// <summary>Samples a second.</summary>
        public int Rate { get; }

        /// <summary>Null while they cannot be read.</summary>
        public float[] Samples => m_Samples ??= m_Read();

        public Clip(int length, int rate, Func<float[]> read) => (Length, Rate, m_Read) = (length, rate, read);

        public Clip(float[] samples, int rate) : this(samples.Length, rate, () => samples) { }

        /// <summary>The mean of interleaved channels.</summary>
        public static float[] ToMono(float[] interleaved, int channels)
        {
            var mono = new float[interleaved.Length / channels];
            for (var i = 0; i < interleaved.Length; i++)
                mono[i / channels] += interleaved[i] / channels;
            return mono;
        }
    }
}
