using System;
using System.Collections.Generic;

namespace Avrl.Audio.Core
{
    /// <summary>What one ear makes of a sound's layer and mixer groups.</summary>
    public sealed class SoundFilter
    {
        // The bottom of an Audio Mixer's fader, which is silence.
        const float k_SilentDecibels = -80;

        readonly Dictionary<object, float> m_GroupGains = new Dictionary<object, float>();

        /// <summary>One bit for each layer.</summary>
        public int IgnoredLayers;

        public void ForgetGroups() => m_GroupGains.Clear();

        public void Ignore(object group) => m_GroupGains[group] = 0;

        /// <summary>Turns a group, and every group that plays into it, up or down.</summary>
        public void Amplify(object group, float decibels)
        {
            var gain = decibels <= k_SilentDecibels ? 0 : MathF.Pow(10, decibels / 20);
            m_GroupGains[group] = gain * GainOf(group);
        }

        public float GainOf(in Emission emission)
        {
            var gain = 1f - (IgnoredLayers >> emission.Layer & 1);
            if (emission.Groups != null)
            {
                foreach (var group in emission.Groups)
                    gain *= GainOf(group);
            }
            return gain;
        }

        float GainOf(object group) => m_GroupGains.TryGetValue(group, out var gain) ? gain : 1;
    }
}
