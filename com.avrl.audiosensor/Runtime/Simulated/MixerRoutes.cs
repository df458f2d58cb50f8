using System.Collections.Generic;
using Avrl.Audio.Core;
using UnityEngine.Audio;

namespace Avrl.Audio
{
    /// <summary>The groups that a sound plays through, in every mixer on its way.</summary>
    sealed class MixerRoutes
    {
        readonly Dictionary<AudioMixerGroup, object[]> m_Routes = new Dictionary<AudioMixerGroup, object[]>();

        /// <summary>Null for a sound that enters none.</summary>
        public object[] From(AudioMixerGroup entry)
        {
            if (entry == null)
                return null;
            if (m_Routes.TryGetValue(entry, out var known))
                return known;
            var route = new List<object>();
            for (var group = entry; group != null; group = group.audioMixer.outputAudioMixerGroup)
                route.AddRange(MixerTree.PathTo(group, each => each.name, group.audioMixer.FindMatchingGroups));
            return m_Routes[entry] = route.ToArray();
        }
    }
}
