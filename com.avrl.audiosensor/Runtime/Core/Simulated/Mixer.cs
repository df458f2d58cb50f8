using System;

namespace Avrl.Audio.Core
{
    /// <summary>Plays clips at any rate. It matches avrl.audio.mixer in Python.</summary>
    public static class Mixer
    {
        /// <summary>Hz, unless a Latest window asks for another rate.</summary>
        public const int DefaultRate = 16000;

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
                    SampleLoops.Interpolate(clip, cursor, step, output.Slice(0, run));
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

        internal static double Wrap(double cursor, int length) =>
            cursor >= 0 && cursor < length ? cursor : cursor - Math.Floor(cursor / length) * length;

        static int FramesClearOfEnds(int length, double cursor, double step, int most)
        {
            // One sample of margin at each end absorbs the rounding of the cursor.
            if (cursor < 1 || cursor >= length - 2)
                return 0;
            return step == 0 ? most : (int)Math.Min(most, ((step > 0 ? length - 2 : 1) - cursor) / step);
        }
    }
}
