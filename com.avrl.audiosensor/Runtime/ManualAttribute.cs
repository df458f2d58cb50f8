using System;
using System.IO;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>A HelpURL that opens the manual inside the installed package, wherever Unity has put that.</summary>
    sealed class ManualAttribute : HelpURLAttribute
    {
        public ManualAttribute() : base("Packages/com.avrl.audiosensor/Documentation~/index.md") { }

        // In the Editor, GetFullPath knows where a package really is.
        public override string URL => new Uri(Path.GetFullPath(base.URL)).AbsoluteUri;
    }
}
