
-- | Haskell's syntax, for the 'Show' instances that cannot be derived.
module MXLoom.Internal.Syntax
  ( showsApplied,
    showsArgument,
    showsRecord,
    showsFunction,
    commaSeparated,
  )
where

import Data.List (intersperse)

-- | A function or a constructor with its arguments, in a context of this precedence.
showsApplied :: Int -> String -> [ShowS] -> ShowS
showsApplied context name arguments =
  showParen (context > 10) (joined " " (showString name : arguments))

showsArgument :: Show a => a -> ShowS
showsArgument = showsPrec 11

showsRecord :: Int -> String -> [(String, ShowS)] -> ShowS
showsRecord context name fields =
  showsApplied context name [showChar '{' . commaSeparated (map assigned fields) . showChar '}']
  where
    assigned (field, value) = showString field . showString " = " . value

showsFunction :: ShowS
showsFunction = showString "<function>"

commaSeparated :: [ShowS] -> ShowS
commaSeparated = joined ", "

joined :: String -> [ShowS] -> ShowS
joined separator = foldr (.) id . intersperse (showString separator)
