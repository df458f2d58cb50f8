using System;
using System.Numerics;

namespace Avrl.Audio.Core
{
    /// <summary>
    /// The loops that touch every sample. They check their bounds once and then use pointers, since Mono, which runs
    /// Unity's scripts, checks at every index.
    /// </summary>
    static unsafe class SampleLoops
    {
        const double k_FixedOne = 1L << 32;
        const uint k_BitsOfOne = 0x3F800000;

        /// <summary>Reads a clip by linear interpolation. Every place read lies before its last sample.</summary>
        public static void Interpolate(float[] clip, double cursor, double step, Span<float> output)
        {
            // A 32.32 fixed-point cursor keeps slow conversions out of the loop.
            var position = (long)(cursor * k_FixedOne);
            var stride = (long)Math.Round(step * k_FixedOne);
            var last = position + (output.Length - 1) * stride;
            Require(Math.Min(position, last) >= 0 && Math.Max(position, last) >> 32 < clip.Length - 1);
            fixed (float* samples = clip, start = output)
            {
                var from = samples;
                for (float* to = start, end = to + output.Length; to < end; to++, position += stride)
                {
                    // The fraction becomes the mantissa of a float between 1 and 2.
                    var bits = (uint)position >> 9 | k_BitsOfOne;
                    var pair = from + (position >> 32);
                    var sample = pair[0];
                    *to = sample + (pair[1] - sample) * (*(float*)&bits - 1);
                }
            }
        }

        /// <summary>Adds a mono voice to a stereo mix.</summary>
        public static void Add(ReadOnlySpan<float> voice, float leftGain, float rightGain, float[] left, float[] right)
        {
            Require(left.Length >= voice.Length && right.Length >= voice.Length);
            fixed (float* from = voice, toLeft = left, toRight = right)
                Add(from, from + voice.Length, leftGain, rightGain, toLeft, toRight);
        }

        /// <summary>Fills <paramref name="mono"/> with the mean of two channels.</summary>
        public static void Mean(ReadOnlySpan<float> left, ReadOnlySpan<float> right, Span<float> mono)
        {
            var length = mono.Length;
            Require(left.Length >= length && right.Length >= length);
            fixed (float* first = left, second = right, to = mono)
            {
                for (var i = 0; i < length; i++)
                    to[i] = (first[i] + second[i]) / 2;
            }
        }

        /// <summary>The sum of squares.</summary>
        public static float Energy(ReadOnlySpan<float> sound)
        {
            var sum = 0f;
            fixed (float* start = sound)
            {
                float* at = start, end = start + sound.Length;
                for (; at + 4 <= end; at += 4)
                    sum += at[0] * at[0] + at[1] * at[1] + (at[2] * at[2] + at[3] * at[3]);
                for (; at < end; at++)
                    sum += *at * *at;
            }
            return sum;
        }

        /// <summary>The first sample of largest magnitude. NaN is passed over.</summary>
        public static float Peak(float[] sound, int first, int count)
        {
            Require(first >= 0 && first + count <= sound.Length);
            var (peak, largest) = (0, 0);
            fixed (float* start = sound)
            {
                // Without its sign, a float's bits sort as its magnitude does, and those of NaN lie above infinity's.
                for (int* at = (int*)start + first, end = at + count; at < end; at++)
                {
                    var magnitude = *at & int.MaxValue;
                    if (magnitude > largest && magnitude <= 0x7F800000)
                        (peak, largest) = (*at, magnitude);
                }
            }
            return BitConverter.Int32BitsToSingle(peak);
        }

        /// <summary>A one-pole low-pass, in place. It takes the output before, and returns its last.</summary>
        public static float LowPass(Span<float> sound, float pole, float gain, float output)
        {
            var poleSquared = pole * pole;
            fixed (float* start = sound)
            {
                float* at = start, end = start + sound.Length;
                // Two samples at a time, so that only every other one waits for the one before.
                for (; at + 2 <= end; at += 2)
                {
                    var first = gain * at[0];
                    at[0] = pole * output + first;
                    at[1] = output = poleSquared * output + (pole * first + gain * at[1]);
                }
                if (at < end)
                    *at = output = pole * output + gain * *at;
            }
            return output;
        }

        static void Add(float* from, float* end, float leftGain, float rightGain, float* left, float* right)
        {
            // Where vectors are emulated they are slower than the plain loop.
            if (Vector.IsHardwareAccelerated)
            {
                var width = Vector<float>.Count;
                Vector<float> leftGains = new(leftGain), rightGains = new(rightGain);
                for (; from + width <= end; from += width, left += width, right += width)
                {
                    var samples = *(Vector<float>*)from;
                    *(Vector<float>*)left += samples * leftGains;
                    *(Vector<float>*)right += samples * rightGains;
                }
            }
            for (; from < end; from++, left++, right++)
            {
                var sample = *from;
                *left += sample * leftGain;
                *right += sample * rightGain;
            }
        }

        static void Require(bool isWithinBounds)
        {
            if (!isWithinBounds)
                throw new IndexOutOfRangeException();
        }
    }
}
