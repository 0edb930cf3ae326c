-- | The binding's own tests. Arguments pick the tests whose names contain one of them.
module Main (main) where

import qualified Arrays
import qualified Blocks
import qualified Expressions
import Harness (runTests)
import qualified HostCode
import qualified Objects
import qualified Ownership
import qualified Records
import qualified Scopes
import qualified Serving
import qualified Training
import qualified Values

main :: IO ()
main =
  runTests . concat $
    [ Arrays.tests,
      Values.tests,
      Expressions.tests,
      Scopes.tests,
      Ownership.tests,
      HostCode.tests,
      Records.tests,
      Blocks.tests,
      Objects.tests,
      Serving.tests,
      Training.tests
    ]
