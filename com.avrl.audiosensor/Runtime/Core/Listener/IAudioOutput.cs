using System;

namespace Avrl.Audio.Core
{
    /// <summary>The engine's final mix: live on the wall clock, or offline a frame at a time.</summary>
    public interface IAudioOutput
    {
        int Rate { get; }

        int Channels { get; }

        /// <summary>Frames that the engine mixes at a time.</summary>
        int BlockFrames { get; }

        /// <summary>Seconds mixed so far.</summary>
        double Time { get; }

        /// <summary>Offline: the frames to <see cref="Render"/> now. It may be 0, or rounded to blocks.</summary>
        int FramesDue { get; }

        /// <summary>Live: fills two buffers, a power of two long, with the newest frames, newest last.</summary>
        void Read(float[] left, float[] right);

        /// <summary>Takes the mix from the speakers and gives it to <see cref="Render"/>, if it can.</summary>
        void StartOffline();

        void StopOffline();

        /// <summary>Offline: mixes the frames that are due. Call it once a frame, even when none are.</summary>
        bool Render(Span<float> interleaved);
    }
}
