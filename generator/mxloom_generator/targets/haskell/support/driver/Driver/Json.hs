
-- | The JSON of the driver protocol, whose only numbers are integers.
module Driver.Json (Json (..), member, parseJson, renderJson) where

import Data.Char (chr, isControl, ord)
import Data.List (intercalate)
import Data.Maybe (fromMaybe)
import Text.Parsec
import Text.Parsec.String (Parser)
import Text.Printf (printf)

data Json
  = Null
  | Truth Bool
  | Whole Int
  | Text String
  | Items [Json]
  | Members [(String, Json)]

-- | A member of an object, or null.
member :: String -> Json -> Json
member name (Members members) = fromMaybe Null (lookup name members)
member _ _ = Null

parseJson :: String -> Either ParseError Json
parseJson = parse (spaces *> value <* eof) "the suite's message"

value :: Parser Json
value =
  choice
    [ Text <$> text,
      Members <$> enclosed '{' '}' ((,) <$> text <* spaces <* mark ':' <*> value),
      Items <$> enclosed '[' ']' value,
      Whole . read <$> ((++) <$> option "" (string "-") <*> many1 digit),
      Null <$ string "null",
      Truth True <$ string "true",
      Truth False <$ string "false"
    ]
    <* spaces
  where
    mark :: Char -> Parser Char
    mark c = char c <* spaces
    enclosed open close item = between (mark open) (char close) (item `sepBy` mark ',')

text :: Parser String
text = between (char '"') (char '"') (many (noneOf "\"\\" <|> (char '\\' *> escaped)))
  where
    escaped = choice (codePoint : zipWith (<$) "\"\\/\b\f\n\r\t" (map char "\"\\/bfnrt"))
    codePoint = chr . read . ("0x" ++) <$> (char 'u' *> count 4 hexDigit)

renderJson :: Json -> String
renderJson json = case json of
  Null -> "null"
  Truth truth -> if truth then "true" else "false"
  Whole number -> show number
  Text characters -> quoted characters
  Items items -> "[" ++ intercalate "," (map renderJson items) ++ "]"
  Members members -> "{" ++ intercalate "," [quoted k ++ ":" ++ renderJson v | (k, v) <- members] ++ "}"
  where
    quoted characters = "\"" ++ concatMap escape characters ++ "\""
    escape c = if isControl c || c `elem` "\"\\" then printf "\\u%04x" (ord c) else [c]
