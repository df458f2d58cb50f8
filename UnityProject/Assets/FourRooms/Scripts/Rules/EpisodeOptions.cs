using System;

namespace Avrl.FourRooms.Rules
{
    /// <summary>The environment parameters, under the names and with the defaults of Rooms.</summary>
    public sealed class EpisodeOptions
    {
        public double MinDistance { get; }

        public double MaxDistance { get; }

        /// <summary>Decisions before the episode is interrupted.</summary>
        public int Timeout { get; }

        public double SuccessRadius { get; }

        public float Volume { get; }

        /// <param name="parameter">Takes a parameter's name and default, and returns its value.</param>
        /// <exception cref="ArgumentException">A value is out of range.</exception>
        public EpisodeOptions(Func<string, float, float> parameter)
        {
            float Read(string name, float fallback, float least, float most = float.PositiveInfinity)
            {
                var value = parameter(name, fallback);
                if (value >= least && value <= most)
                    return value;
                throw new ArgumentException(
                    $"The environment parameter {name} is {value}. Set it between {least} and {most}.");
            }

            MinDistance = Read("min_distance", 5, 0);
            MaxDistance = Read("max_distance", float.PositiveInfinity, 0);
            Timeout = (int)Math.Round(Read("timeout", 300, 1, 1e9f));
            SuccessRadius = Read("success_radius", 1, 0);
            Volume = Read("volume", 1, 0, 1);
        }
    }
}
