using System;

namespace Avrl.Audio.Core
{
    /// <summary>A piece of the engine's mix, valid until the next is asked for.</summary>
    readonly ref struct Stereo
    {
        public readonly ReadOnlySpan<float> Left;
        public readonly ReadOnlySpan<float> Right;

        public int Frames => Left.Length;

        public Stereo(ReadOnlySpan<float> left, ReadOnlySpan<float> right)
        {
            Left = left;
            Right = right;
        }

        public Stereo Skip(int frames) => new Stereo(Left.Slice(frames), Right.Slice(frames));
    }
}
