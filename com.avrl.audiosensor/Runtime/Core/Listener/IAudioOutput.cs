namespace Avrl.Audio.Core
{
    /// <summary>The engine's final mix.</summary>
    public interface IAudioOutput
    {
        int Rate { get; }

        /// <summary>Frames that the engine mixes at a time.</summary>
        int BlockFrames { get; }

        /// <summary>Seconds mixed so far.</summary>
        double Time { get; }

        /// <summary>Fills two buffers, whose length is a power of two, with the newest frames, newest last.</summary>
        void Read(float[] left, float[] right);
    }
}
