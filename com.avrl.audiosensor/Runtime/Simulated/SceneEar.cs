using System;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Keeps an <see cref="Core.Ear"/> as its sensor is, and counts the colliders in its way.</summary>
    sealed class SceneEar
    {
        // Leaves room for the agent's and the source's own colliders.
        const int k_MostHits = 4 * Ear.MaxWalls;

        static readonly RaycastHit[] s_Hits = new RaycastHit[k_MostHits];
        static readonly RaycastHit2D[] s_Hits2D = new RaycastHit2D[k_MostHits];

        readonly AudioSensorComponent m_Sensor;
        readonly Func<System.Numerics.Vector3, SoundSource, int> m_CountWalls;
        Transform m_Body;

        public Ear Ear { get; }

        /// <summary>What is wrong with the sensor's Mixer Volumes, or null.</summary>
        public string Fault { get; private set; }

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
            FollowFilter(Ear.Filter);
        }

        void FollowFilter(SoundFilter filter)
        {
            (filter.IgnoredLayers, Fault) = (m_Sensor.IgnoredLayers, null);
            filter.ForgetGroups();
            foreach (var group in m_Sensor.IgnoredGroups)
            {
                if (group != null)
                    filter.Ignore(group);
            }
            foreach (var volume in m_Sensor.MixerVolumes)
            {
                if (volume.Group == null)
                    continue;
                if (volume.Group.audioMixer.GetFloat(volume.Parameter, out var decibels))
                    filter.Amplify(volume.Group, decibels);
                else
                    Fault = SetupFaults.OfMixerVolume(volume.Group.audioMixer.name, volume.Parameter);
            }
        }

        int CountWalls(System.Numerics.Vector3 position, SoundSource source)
        {
            var (from, to, scene) = (Ear.Position.ToUnity(), position.ToUnity(), m_Sensor.gameObject.scene);
            if (from == to)
                return 0;
            var (way, layers) = (to - from, m_Sensor.WallLayers);
            var hits = scene.GetPhysicsScene().Raycast(
                from, way.normalized, s_Hits, way.magnitude, layers, QueryTriggerInteraction.Ignore);
            var solid = new ContactFilter2D { useTriggers = false, useLayerMask = true, layerMask = layers };
            var hits2D = scene.GetPhysicsScene2D().Linecast(from, to, solid, s_Hits2D);
            var emitter = source is TrackedSource tracked ? tracked.Source.transform : null;
            var walls = 0;
            for (var i = 0; i < hits; i++)
                walls += IsWall(s_Hits[i].collider.transform, emitter) ? 1 : 0;
            for (var i = 0; i < hits2D; i++)
                walls += IsWall(s_Hits2D[i].collider.transform, emitter) ? 1 : 0;
            return walls;
        }

        bool IsWall(Transform obstacle, Transform emitter) =>
            !obstacle.IsChildOf(m_Body) &&
            (emitter == null || !(emitter.IsChildOf(obstacle) || obstacle.IsChildOf(emitter)));
    }
}
