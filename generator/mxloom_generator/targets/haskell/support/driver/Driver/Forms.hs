{-# LANGUAGE ScopedTypeVariables #-}

-- | Sends the suite's calls through the forms that only Haskell has.
--
-- The suite checks a call's result against its model. So where a form repeats the call, it is
-- enough that the two agree.
module Driver.Forms (Form, through, repeating, ifRepresentable, hasOnly, agree) where

import Control.Exception (catch, finally)
import Control.Monad (forM_, unless)
import Data.IORef
import qualified Data.Map as Map
import Driver.Reading (object)
import Driver.Server
import MXLoom (IsObject, withDisposal)

-- | A function's key, and what serves it, given the plain call.
type Form = (String, Call -> Call)

through :: [Form] -> [(String, Call)] -> [(String, Call)]
through forms calls = Map.toList (foldr add (Map.fromList calls) forms)
  where
    add (key, form) served = Map.insert key (form $! served Map.! key) served

-- | Makes the plain call, and then a check of the object that it returned.
repeating :: IsObject a => (Request -> a -> IO ()) -> Call -> Call
repeating check plain request = do
  result <- plain request
  found <- object server <$> resolve server result
  -- The suite counts warnings, which a repeated call would give twice.
  warnings <- readIORef (serverWarnings server)
  forM_ found (ifRepresentable () . withDisposal . check request)
    `finally` writeIORef (serverWarnings server) warnings
  pure result
  where
    server = requestServer request

-- | A form has narrower types than the plain call, so not every request fits it.
ifRepresentable :: a -> IO a -> IO a
ifRepresentable fallback action = action `catch` \(_ :: Unrepresentable) -> pure fallback

hasOnly :: [String] -> Request -> Bool
hasOnly names = all ((`elem` names) . fst) . requestArgs

agree :: (Eq a, Show a) => String -> a -> a -> IO ()
agree form expected actual =
  unless (actual == expected) . fail $
    concat [form, " gives ", take 500 (show actual), ", and the plain call ", take 500 (show expected)]
