using Avrl.Audio;
using UnityEngine;

namespace Avrl.Samples
{
    /// <summary>A ball that hums. It makes its own clip; a game would give its AudioSource a recording.</summary>
    public sealed class Beacon : MonoBehaviour
    {
        const int k_Rate = 48000;
        const int k_Hertz = 440;

        AudioSource m_Source;

        public void MoveTo(Vector3 position)
        {
            transform.localPosition = position;
            SimulatedAudio.Play(m_Source);
        }

        void Awake()
        {
            GameObject.CreatePrimitive(PrimitiveType.Sphere).transform.SetParent(transform, false);
            var tone = new float[k_Rate];
            for (var i = 0; i < tone.Length; i++)
                tone[i] = 0.5f * Mathf.Sin(2 * Mathf.PI * (i * k_Hertz % k_Rate) / k_Rate);
            m_Source = gameObject.AddComponent<AudioSource>();
            m_Source.clip = AudioClip.Create("Hum", tone.Length, 1, k_Rate, false);
            m_Source.clip.SetData(tone, 0);
            // A 3D sound tells the agent where it is. Doppler would turn each jump into a chirp.
            (m_Source.loop, m_Source.spatialBlend, m_Source.dopplerLevel) = (true, 1, 0);
        }

        void OnDestroy() => Destroy(m_Source.clip);
    }
}
