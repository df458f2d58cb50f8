using System;
using Avrl.Audio;
using Avrl.FourRooms.Rules;
using Unity.MLAgents;
using Unity.MLAgents.Actuators;
using UnityEngine;

namespace Avrl.FourRooms
{
    /// <summary>
    /// Finds the cube that hums. It times its own decisions so that, as in Rooms, every observation has heard a whole
    /// decision from the pose it shows, the first and the last of an episode included.
    /// </summary>
    public sealed class SeekerAgent : Agent
    {
        public const int StepsPerDecision = 5;

        const string k_SuccessStat = "Task/Success";
        const string k_SplStat = "Task/SPL";

        Layout m_Layout;
        AudioSource m_Target;
        System.Random m_Random;
        Episode m_Episode;
        int m_StepsHeard;
        bool m_AwaitsMove;

        /// <summary>Call before the agent is enabled.</summary>
        public void Enter(Layout layout, AudioSource target)
        {
            (m_Layout, m_Target) = (layout, target);
            m_Random = new System.Random(UnityEngine.Random.Range(0, int.MaxValue));
        }

        public override void OnEpisodeBegin()
        {
            // A reset from Python arrives in place of an action, and ML-Agents then acts with zeros.
            (m_StepsHeard, m_AwaitsMove) = (0, false);
            try
            {
                var options = new EpisodeOptions(Academy.Instance.EnvironmentParameters.GetWithDefault);
                m_Episode = Episode.Draw(m_Layout, options, m_Random);
            }
            catch (ArgumentException fault)
            {
                m_Episode = null;
                Training.Fail(fault.Message, this);
                return;
            }
            m_Target.transform.localPosition = Scenery.ToLocal(m_Episode.Target, Scenario.TargetSize / 2);
            m_Target.volume = m_Episode.Options.Volume;
            SimulatedAudio.Play(m_Target);
            ShowPose();
        }

        public override void OnActionReceived(ActionBuffers actions)
        {
            if (!m_AwaitsMove)
                return;
            m_AwaitsMove = false;
            m_Episode.Act((Move)actions.DiscreteActions[0]);
            ShowPose();
        }

        public override void Heuristic(in ActionBuffers actionsOut)
        {
            var move = HeldMove();
            // There is no action for standing still, so with no key held the decision is let pass.
            m_AwaitsMove &= move != null;
            var discrete = actionsOut.DiscreteActions;
            discrete[0] = (int)(move ?? Move.Forward);
        }

        // Start follows the audio sensor's OnEnable, so each step's sound is mixed before Step runs.
        void Start() => Academy.Instance.AgentPreStep += Step;

        void OnDestroy()
        {
            if (Academy.IsInitialized)
                Academy.Instance.AgentPreStep -= Step;
        }

        void Step(int academyStep)
        {
            if (!isActiveAndEnabled || m_Episode == null || ++m_StepsHeard < StepsPerDecision)
                return;
            m_StepsHeard = 0;
            if (m_Episode.IsOver)
            {
                Finish();
                return;
            }
            m_AwaitsMove = true;
            RequestDecision();
        }

        void Finish()
        {
            var stats = Academy.Instance.StatsRecorder;
            stats.Add(k_SuccessStat, m_Episode.Succeeded ? 1 : 0);
            stats.Add(k_SplStat, (float)m_Episode.Spl());
            if (m_Episode.Succeeded)
            {
                AddReward(1);
                EndEpisode();
            }
            else
            {
                EpisodeInterrupted();
            }
        }

        void ShowPose() => transform.SetLocalPositionAndRotation(
            Scenery.ToLocal(m_Episode.Place, Scenario.EyeHeight),
            Quaternion.Euler(0, (float)m_Episode.Heading * Mathf.Rad2Deg, 0));

        static Move? HeldMove()
        {
            if (Input.GetKey(KeyCode.A) || Input.GetKey(KeyCode.LeftArrow))
                return Move.Left;
            if (Input.GetKey(KeyCode.D) || Input.GetKey(KeyCode.RightArrow))
                return Move.Right;
            if (Input.GetKey(KeyCode.W) || Input.GetKey(KeyCode.UpArrow))
                return Move.Forward;
            if (Input.GetKey(KeyCode.S) || Input.GetKey(KeyCode.DownArrow))
                return Move.Back;
            return null;
        }
    }
}
