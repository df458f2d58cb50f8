using Avrl.Audio.Core;
using Unity.MLAgents.Sensors;

namespace Avrl.Audio
{
    /// <summary>
    /// Shows a <see cref="Hearing"/> to ML-Agents. It has no state of its own, because the Behavior Parameters
    /// Inspector replaces an agent's sensors on every repaint.
    /// </summary>
    sealed class AudioSensor : ISensor
    {
        readonly Hearing m_Hearing;
        readonly string m_Name;

        public AudioSensor(Hearing hearing, string name) => (m_Hearing, m_Name) = (hearing, name);

        public string GetName() => m_Name;

        public ObservationSpec GetObservationSpec() => ObservationSpec.Vector(m_Hearing.Format.Size);

        public CompressionSpec GetCompressionSpec() => CompressionSpec.Default();

        public byte[] GetCompressedObservation() => null;

        public void Update() => m_Hearing.Decide();

        public void Reset() => m_Hearing.BeginEpisode();

        public int Write(ObservationWriter writer)
        {
            var observation = m_Hearing.ForPolicy;
            for (var i = 0; i < observation.Length; i++)
                writer[i] = observation[i];
            return observation.Length;
        }
    }
}
