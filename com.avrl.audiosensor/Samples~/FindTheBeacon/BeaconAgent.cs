using Avrl.Audio;
using Unity.MLAgents;
using Unity.MLAgents.Actuators;
using UnityEngine;

namespace Avrl.Samples
{
    /// <summary>Drives ahead and steers to a beacon. Its Audio Sensor is all that it observes.</summary>
    [RequireComponent(typeof(AudioSensorComponent))]
    public sealed class BeaconAgent : Agent
    {
        const float k_MetresPerSecond = 3;
        const float k_DegreesPerSecond = 180;
        const float k_StartDistance = 7;
        const float k_Reach = 1.5f;

        [SerializeField]
        Beacon m_Beacon;

        void Start()
        {
            Application.runInBackground = true;
            GameObject.CreatePrimitive(PrimitiveType.Cube).transform.SetParent(transform, false);
        }

        public override void OnEpisodeBegin()
        {
            transform.SetLocalPositionAndRotation(Vector3.zero, AnyHeading());
            m_Beacon.MoveTo(AnyHeading() * Vector3.forward * k_StartDistance);
        }

        public override void OnActionReceived(ActionBuffers actions)
        {
            var steering = Mathf.Clamp(actions.ContinuousActions[0], -1, 1);
            transform.Rotate(0, steering * k_DegreesPerSecond * Time.fixedDeltaTime, 0);
            transform.Translate(0, 0, k_MetresPerSecond * Time.fixedDeltaTime);
            if (Vector3.Distance(transform.position, m_Beacon.transform.position) > k_Reach)
                return;
            AddReward(1);
            EndEpisode();
        }

        /// <summary>With no trainer and no model, it turns towards the louder ear.</summary>
        public override void Heuristic(in ActionBuffers actionsOut)
        {
            var continuous = actionsOut.ContinuousActions;
            continuous[0] = 3 * GetComponent<AudioSensorComponent>().Balance;
        }

        static Quaternion AnyHeading() => Quaternion.Euler(0, Random.Range(0f, 360f), 0);
    }
}
