namespace Avrl.Audio
{
    /// <summary>Where an audio sensor's sound comes from.</summary>
    public enum AudioSensorSource
    {
        /// <summary>The AudioListener's real output: the game's final mix, for one agent.</summary>
        Listener = 0,

        /// <summary>A mix of the training area's AudioSources, for any number of agents, at any time scale.</summary>
        Simulated = 1,
    }

    /// <summary>How many ears an audio sensor reports.</summary>
    public enum AudioSensorChannels
    {
        /// <summary>The mean of the two ears.</summary>
        Mono = 1,

        /// <summary>The left ear's samples, then the right's.</summary>
        Stereo = 2,
    }

    /// <summary>Which samples an audio sensor reports.</summary>
    public enum AudioSensorWindow
    {
        /// <summary>The largest sample of each slice of the time since the last decision.</summary>
        Span = 0,

        /// <summary>The newest consecutive samples.</summary>
        Latest = 1,
    }
}
