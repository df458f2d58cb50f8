using System;
using UnityEngine;
using UnityEngine.Audio;

namespace Avrl.Audio
{
    /// <summary>Names the exposed parameter that holds a group's volume: Unity shows scripts no other.</summary>
    [Serializable]
    public struct MixerVolume
    {
        [Tooltip("The volume applies to this group, and to every group that plays into it.")]
        public AudioMixerGroup Group;

        [Tooltip("The name under the mixer's Exposed Parameters.")]
        public string Parameter;
    }
}
