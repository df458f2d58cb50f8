using System;

namespace Avrl.Audio.Core
{
    /// <summary>Reduces one channel's stream of sound to a fixed number of samples.</summary>
    interface IWindow
    {
        void Add(ReadOnlySpan<float> sound);

        /// <summary>Fills <paramref name="samples"/>. Something was added since the last call.</summary>
        void Take(Span<float> samples);

        void Clear();
    }
}
