using System;
using System.Collections;
using System.Collections.Generic;
using System.Threading.Tasks;
using Avrl.Audio;
using UnityEngine;

// Somebody's game, which test_scan.py compiles and searches. Each "finds" comment is a line of the expected result.
namespace Shooter
{
    public class Gun : MonoBehaviour
    {
        static readonly Action<AudioSource> s_Click =
            source => source.PlayOneShot(null); // finds Shooter.Gun.constructor: OneShot

        public AudioSource Source;
        public AudioClip Clip;

        public int Ammo { set => Source.PlayOneShot(Clip); } // finds Shooter.Gun.set_Ammo: OneShot

        void Fire()
        {
            Source.PlayOneShot(Clip); // finds Shooter.Gun.Fire: OneShot
            Source.PlayOneShot(Clip, 0.5f);
            AudioSource.PlayClipAtPoint(Clip, Vector3.zero); // finds Shooter.Gun.Fire: ClipAtPoint
        }

        void Reload() => Source.PlayDelayed(1); // finds Shooter.Gun.Reload: LateStart

        void Jam() => Source.Play(44100); // finds Shooter.Gun.Jam: LateStart

        void Drum() => Source.PlayScheduled(1); // finds Shooter.Gun.Drum: LateStart

        void Postpone() => Source.SetScheduledStartTime(2); // finds Shooter.Gun.Postpone: LateStart

        void Cut() => Source.SetScheduledEndTime(3); // finds Shooter.Gun.Cut: ScheduledEnd

        void Hum() => Source.Play(); // finds Shooter.Gun.Hum: Play

        void Hush() => Source.Stop(); // finds Shooter.Gun.Hush: Stop

        Action Lambda(float volume) => () => Source.PlayOneShot(Clip, volume); // finds Shooter.Gun.Lambda: OneShot

        Action<AudioClip> MethodGroup() => Source.PlayOneShot; // finds Shooter.Gun.MethodGroup: OneShot

        void LocalFunction()
        {
            void Bang() => Source.PlayOneShot(Clip); // finds Shooter.Gun.LocalFunction: OneShot
            Bang();
        }

        IEnumerator Coroutine()
        {
            yield return null;
            Source.PlayOneShot(Clip); // finds Shooter.Gun.Coroutine: OneShot
        }

        IEnumerator LambdaInCoroutine(AudioClip clip)
        {
            yield return new Action(() => Source.PlayOneShot(clip)); // finds Shooter.Gun.LambdaInCoroutine: OneShot
        }

        Func<Task> AsyncLambda() => async () =>
        {
            await Task.Yield();
            Source.PlayOneShot(Clip); // finds Shooter.Gun.AsyncLambda: OneShot
        };

        // Operands of every width come before the call.
        void AfterASwitch(int mode, long ticks, double time)
        {
            switch (mode)
            {
                case 0: ticks += 0x28_28_28_28_28_28; break;
                case 1: time *= 1.2345; break;
                case 2: ticks -= 40; break;
                case 3: time += 0.1f * mode; break;
            }
            if (ticks > time == mode > 0)
                Source.PlayOneShot(Clip); // finds Shooter.Gun.AfterASwitch: OneShot
        }

        class Pool<T> where T : Component
        {
            void Pop<TKey>(Dictionary<TKey, T> items, TKey key) =>
                items[key].GetComponent<AudioSource>().PlayOneShot(null); // finds Shooter.Gun.Pool.Pop: OneShot
        }
    }

    public class Innocent : MonoBehaviour
    {
        void PlayOneShot(AudioClip clip) => Debug.Log("AudioSource.PlayOneShot");

        void Replaced(AudioSource source, AudioClip clip)
        {
            PlayOneShot(clip);
            SimulatedAudio.PlayOneShot(source, clip);
            SimulatedAudio.PlayClipAtPoint(clip, Vector3.zero, transform);
            SimulatedAudio.Play(source);
            SimulatedAudio.Stop(source);
            source.Pause();
            source.UnPause();
            (source.volume, source.time) = (0.5f, 1);
        }
    }
}

public class Synth : MonoBehaviour
{
    void OnAudioFilterRead(float[] data, int channels) => data[0] = 1; // finds Synth.OnAudioFilterRead: Filter
}

namespace FMODUnity
{
    public class RuntimeManager { } // finds FMOD Studio: Middleware
}

public class AkUnitySoundEngine { } // finds Wwise: Middleware
