using System;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Keeps an <see cref="Core.Ear"/> where its sensor is, and counts the colliders in its way.</summary>
    sealed class SceneEar
    {
        // Leaves room for the agent's and the source's own colliders.
        static readonly RaycastHit[] s_Hits = new RaycastHit[4 * Ear.MaxWalls];

        readonly AudioSensorComponent m_Sensor;
        readonly Func<System.Numerics.Vector3, SoundSource, int> m_CountWalls;
        Transform m_Body;

        public Ear Ear { get; }

        public SceneEar(AudioSensorComponent sensor)
        {
            (m_Sensor, Ear) = (sensor, new Ear(sensor.Hearing));
            m_CountWalls = CountWalls;
        }

        public void Follow()
        {
            var (head, owner) = (m_Sensor.transform, m_Sensor.Owner);
            m_Body = owner != null ? owner.transform : head;
            Ear.Area = m_Sensor.EffectiveArea;
            (Ear.Position, Ear.Right) = (head.position.ToNumerics(), head.right.ToNumerics());
            (Ear.WallGain, Ear.WallCutoff) = (m_Sensor.WallGain, m_Sensor.WallCutoff);
            Ear.CountWalls = m_Sensor.WallLayers.value != 0 ? m_CountWalls : null;
        }

        int CountWalls(System.Numerics.Vector3 position, SoundSource source)
        {
            var way = (position - Ear.Position).ToUnity();
            if (way == Vector3.zero)
                return 0;
            var hits = m_Sensor.gameObject.scene.GetPhysicsScene().Raycast(
                Ear.Position.ToUnity(), way.normalized, s_Hits, way.magnitude, m_Sensor.WallLayers,
                QueryTriggerInteraction.Ignore);
            var emitter = source is TrackedSource tracked ? tracked.Source.transform : null;
            var walls = 0;
            for (var i = 0; i < hits; i++)
            {
                var obstacle = s_Hits[i].collider.transform;
                if (!obstacle.IsChildOf(m_Body) && !IsPartOf(emitter, obstacle))
                    walls++;
            }
            return walls;
        }

        static bool IsPartOf(Transform emitter, Transform obstacle) =>
            emitter != null && (emitter.IsChildOf(obstacle) || obstacle.IsChildOf(emitter));
    }
}
