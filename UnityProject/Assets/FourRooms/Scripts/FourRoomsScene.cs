using System;
using Avrl.Audio;
using Avrl.FourRooms.Rules;
using Unity.MLAgents;
using Unity.MLAgents.Sensors;
using UnityEngine;

namespace Avrl.FourRooms
{
    /// <summary>Builds the training areas from a layout when the scene starts.</summary>
    public sealed class FourRoomsScene : MonoBehaviour
    {
        [SerializeField, Tooltip("A text grid: # is wall and a full stop is floor.")]
        TextAsset m_Layout;

        [SerializeField, Tooltip("The agent. Put a trained model in this prefab's Behavior Parameters.")]
        SeekerAgent m_Seeker;

        [SerializeField, Tooltip("An unlit shader with a main colour.")]
        Shader m_FlatShader;

        [SerializeField, Tooltip("Listener builds one area. Simulated builds as many as the trainer's --num-areas.")]
        AudioSensorSource m_SensorSource = AudioSensorSource.Listener;

        Scenery m_Scenery;

        void Awake()
        {
            Application.runInBackground = true;
            Time.fixedDeltaTime = 1f / (Scenario.DecisionsPerSecond * SeekerAgent.StepsPerDecision);
            // Reading the instance connects to the trainer, which sends the number of areas and the random seed.
            var academy = Academy.Instance;
            var isFastTraining = academy.IsCommunicatorOn && m_SensorSource == AudioSensorSource.Simulated;
            // Spares whoever sits beside the machine every area's tone at once. Simulated sensors still hear.
            AudioListener.volume = isFastTraining ? 0 : 1;
            try
            {
                var count = isFastTraining ? Math.Max(academy.NumAreas, 1) : 1;
                BuildAreas(new Layout(m_Layout.text, m_Layout.name), count);
            }
            catch (FormatException fault)
            {
                Training.Fail(fault.Message, m_Layout);
            }
        }

        void OnDestroy() => m_Scenery?.Dispose();

        void BuildAreas(Layout layout, int count)
        {
            m_Scenery = new Scenery(layout, m_FlatShader);
            var perRow = Mathf.CeilToInt(Mathf.Sqrt(count));
            for (var index = 0; index < count; index++)
            {
                // An agent reads its sensors when it is enabled, so the area stays inactive until they are set.
                var area = new GameObject($"Area {index}");
                area.SetActive(false);
                // On one plane, an area's outer wall hides all the others.
                area.transform.position =
                    new Vector3(index % perRow * (layout.Columns + 1), 0, index / perRow * (layout.Rows + 1));
                m_Scenery.BuildRooms(area.transform);
                AddSeeker(layout, area.transform, index == 0);
                area.SetActive(true);
            }
        }

        void AddSeeker(Layout layout, Transform area, bool isWatched)
        {
            var seeker = Instantiate(m_Seeker, area);
            seeker.Enter(layout, m_Scenery.BuildTarget(area));
            seeker.GetComponent<AudioSensorComponent>().Source = m_SensorSource;
            var eye = seeker.GetComponent<CameraSensorComponent>();
            eye.Camera.backgroundColor = Scenery.ToColour(Scenario.SkyColour);
            eye.Camera.farClipPlane = new Vector2(layout.Columns, layout.Rows).magnitude;
            eye.RuntimeCameraEnable = isWatched;
            if (isWatched)
                seeker.gameObject.AddComponent<AudioListener>();
        }
    }
}
