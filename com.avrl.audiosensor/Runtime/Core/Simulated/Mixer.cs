using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Avrl.Audio.Core
{
    /// <summary>The sample-level loops. They match avrl.audio.mixer in Python.</summary>
    public static class Mixer
    {
        /// <summary>Hz, unless a Latest window asks for another rate.</summary>
        public const int DefaultRate = 16000;

        const double k_FixedOne = 1L << 32;

        /// <summary>Resamples a clip from <paramref name="cursor"/> on, by linear interpolation.</summary>
        public static void Play(float[] clip, double cursor, double step, bool loop, Span<float> output)
        {
            while (!output.IsEmpty)
            {
                if (cursor < 0 || cursor >= clip.Length)
                {
                    if (!loop)
                    {
                        output.Clear();
                        return;
                    }
                    cursor = Wrap(cursor, clip.Length);
                }
                var run = FramesClearOfEnds(clip.Length, cursor, step, output.Length);
                if (run > 0)
                {
                    PlayRun(clip, cursor, step, output.Slice(0, run));
                }
                else
                {
                    var index = Math.Min((int)cursor, clip.Length - 1);
                    var following = index + 1 < clip.Length ? clip[index + 1] : loop ? clip[0] : 0;
                    output[run++] = clip[index] + (following - clip[index]) * (float)(cursor - index);
                }
                cursor += run * step;
                output = output.Slice(run);
            }
        }

        /// <summary>Adds a mono voice to a stereo mix.</summary>
        public static void Add(ReadOnlySpan<float> voice, float leftGain, float rightGain, float[] left, float[] right)
        {
            var done = 0;
            // Where vectors are emulated they are slower than the plain loop.
            if (Vector.IsHardwareAccelerated)
            {
                var from = MemoryMarshal.Cast<float, Vector<float>>(voice);
                var toLeft = MemoryMarshal.Cast<float, Vector<float>>(left.AsSpan());
                var toRight = MemoryMarshal.Cast<float, Vector<float>>(right.AsSpan());
                for (var i = 0; i < from.Length; i++)
                {
                    var samples = from[i];
                    toLeft[i] += samples * leftGain;
                    toRight[i] += samples * rightGain;
                }
                done = from.Length * Vector<float>.Count;
            }
            for (var i = done; i < voice.Length; i++)
            {
                var sample = voice[i];
                left[i] += sample * leftGain;
                right[i] += sample * rightGain;
            }
        }

        internal static double Wrap(double cursor, int length) =>
            cursor >= 0 && cursor < length ? cursor : cursor - Math.Floor(cursor / length) * length;

        static int FramesClearOfEnds(int length, double cursor, double step, int most)
        {
            // One sample of margin at each end absorbs the rounding in PlayRun.
            if (cursor < 1 || cursor >= length - 2)
                return 0;
            return step == 0 ? most : (int)Math.Min(most, ((step > 0 ? length - 2 : 1) - cursor) / step);
        }

        // A 32.32 fixed-point cursor keeps double conversions out of the hottest loop.
        static void PlayRun(float[] clip, double cursor, double step, Span<float> output)
        {
            var position = (long)(cursor * k_FixedOne);
            var stride = (long)Math.Round(step * k_FixedOne);
            for (var i = 0; i < output.Length; i++, position += stride)
            {
                var index = (int)(position >> 32);
                var sample = clip[index];
                var fraction = (position & uint.MaxValue) * (float)(1 / k_FixedOne);
                output[i] = sample + (clip[index + 1] - sample) * fraction;
            }
        }
    }
}
