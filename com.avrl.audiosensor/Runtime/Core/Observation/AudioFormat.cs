using System;

namespace Avrl.Audio.Core
{
    /// <summary>
    /// The layout of an observation: a flat [history, channels, samples / channels], oldest first and left ear first.
    /// </summary>
    public sealed class AudioFormat
    {
        public const int MaxSamples = 1 << 16;
        public const int MaxHistory = 256;
        public const int MaxRate = 192000;

        /// <summary>Floats of one decision, both ears together.</summary>
        public int Samples { get; }

        public int Channels { get; }

        /// <summary>Decisions in one observation.</summary>
        public int History { get; }

        /// <summary>Hz of a Latest window; null for a Span window.</summary>
        public int? Rate { get; }

        public int PerEar => Samples / Channels;

        public int Size => History * Samples;

        /// <summary>The sensor's name, from which the trainer reads this layout.</summary>
        public string Name =>
            "AudioSensor" + (Channels == 2 ? "_2ch" : "") + (History > 1 ? $"_x{History}" : "") +
            (Rate == null ? "" : $"_{Rate}Hz");

        public AudioFormat(int samples = 100, int channels = 2, int history = 1, int? rate = null)
        {
            var fault = Fault(samples, channels, history, rate);
            if (fault != null)
                throw new ArgumentException(fault);
            (Samples, Channels, History, Rate) = (samples, channels, history, rate);
        }

        /// <summary>Why these values make no format, or null if they do.</summary>
        public static string Fault(int samples, int channels, int history, int? rate)
        {
            if (channels != 1 && channels != 2)
                return $"Audio has 1 or 2 channels, not {channels}. Set Channels to Mono or Stereo.";
            if (samples < 1 || samples > MaxSamples)
                return $"Samples is {samples}. Set it between 1 and {MaxSamples}.";
            if (samples % channels != 0)
                return $"{samples} samples cannot be shared between two ears. Make Samples even, or choose Mono.";
            if (history < 1 || history > MaxHistory)
                return $"History is {history}. Set it between 1 and {MaxHistory}.";
            if (rate < 1 || rate > MaxRate)
                return $"Sample Rate is {rate}. Set it between 1 and {MaxRate} Hz.";
            return null;
        }
    }
}
